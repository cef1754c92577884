function run() 
end
